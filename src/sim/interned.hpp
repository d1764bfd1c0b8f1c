#pragma once

#include <cstdint>
#include <deque>
#include <vector>

namespace tickmark::sim {

// One T for each `T::key`, which stays in place. A look-up touches one slot and the T itself, half of what
// the standard containers do, and every interrupt makes several.
template <class T>
class Interned {
 public:
  using Key = decltype(T::key);

  // `make` gives the T if there is none yet.
  template <class Make>
  T& find_or_add(const Key& key, Make make) {
    if (T* known = slot_for(key)) return *known;
    T& added = items_.emplace_back(make());
    slot_for(key) = &added;
    if (++size_ > slots_.size() / 4) grow();
    return added;
  }

  std::size_t size() const { return size_; }

 private:
  T*& slot_for(const Key& key) {
    for (std::size_t index = key.hash() >> 32;; ++index) {
      T*& slot = slots_[index & (slots_.size() - 1)];
      if (!slot || slot->key == key) return slot;
    }
  }

  void grow() {
    slots_.assign(4 * slots_.size(), nullptr);
    for (T& item : items_) slot_for(item.key) = &item;
  }

  std::deque<T> items_;
  std::vector<T*> slots_ = std::vector<T*>(256);
  std::size_t size_ = 0;
};

}  // namespace tickmark::sim
