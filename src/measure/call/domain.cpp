#include "measure/call/domain.hpp"

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/files.hpp"
#include "measure/call/random.hpp"
#include "measure/call/scalar.hpp"

namespace tickmark::measure {
namespace {

using program::Type;
using syntax::Term;

constexpr std::size_t max_buffer = std::size_t{16} << 20;

Type integer_type(unsigned size, bool is_signed) {
  return {Type::Kind::integer, fmt::format("{}int{}_t", is_signed ? "" : "u", 8 * size), size, size,
          is_signed};
}

Type cast_type(const std::string& name, unsigned pointer_size) {
  std::vector<Type> types{{Type::Kind::floating, "float", 4, 4},
                          {Type::Kind::floating, "double", 8, 8},
                          {Type::Kind::boolean, "bool", 1, 1},
                          {Type::Kind::integer, "char", 1, 1},
                          {Type::Kind::integer, "int", pointer_size, pointer_size, true},
                          {Type::Kind::integer, "unsigned", pointer_size, pointer_size}};
  for (const unsigned size : {1, 2, 4, 8})
    types.insert(types.end(), {integer_type(size, true), integer_type(size, false)});
  const auto found = std::ranges::find(types, name, &Type::name);
  if (found != types.end()) return *found;
  throw InputError("({}) is not a cast; use float, double, bool, char, int, unsigned or a name like uint16_t",
                   name);
}

// What the literals of a term have in common.
struct Spelling {
  bool pointer = false, floating = false, boolean = false;
  Wide lowest = 0, highest = 0;

  void add(const Term& term) {
    if (term.kind == Term::Kind::set || term.kind == Term::Kind::range) {
      for (const auto& part : term.parts) add(part);
    } else if (term.kind == Term::Kind::number) {
      const auto number = parse_integer(term.text);
      floating |= !number;
      lowest = std::min(lowest, number.value_or(0));
      highest = std::max(highest, number.value_or(0));
    } else if (term.is_name("true") || term.is_name("false")) {
      boolean = true;
    } else {
      pointer |= !term.is_name("any");
    }
  }
};

Bytes decode_hex(std::string digits) {
  std::erase_if(digits, [](unsigned char c) { return std::isspace(c); });
  Bytes bytes((digits.size() + 1) / 2);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const char* pair = &digits[2 * i];
    if (std::from_chars(pair, pair + 2, bytes[i], 16).ptr != pair + 2)
      throw InputError("hex() needs pairs of hexadecimal digits");
  }
  return bytes;
}

class Resolver {
 public:
  Resolver(const Variant& variant, std::vector<Argument>& arguments)
      : variant_(variant), arguments_(arguments) {}

  void resolve(std::size_t index, const Term& term) {
    index_ = index;
    Argument& argument = arguments_[index];
    if (argument.type.kind == Type::Kind::reference) bind_reference(argument, term);
    if (!argument.type.obstacle.empty() && (!argument.by_address || argument.type.size == 0))
      throw InputError("{} {}. Or call a function that takes a pointer", argument.type.name,
                       argument.type.obstacle);
    argument.by_address |= argument.type.nontrivial;
    const bool scalar = argument.type.kind != Type::Kind::aggregate;
    if (scalar && (argument.type.size > 8 || argument.type.size < (is_floating(argument.type) ? 4 : 1))) {
      throw InputError("a call expression cannot give a value of type {}", argument.type.name);
    }
    for (const auto& part : term.kind == Term::Kind::set ? term.parts : std::vector{term})
      add(argument, part);
    check(argument, term);
  }

 private:
  void bind_reference(Argument& argument, const Term& term) const {
    const Type target = argument.type.target.at(0);
    const bool in_memory = term.kind == Term::Kind::address || term.kind == Term::Kind::buffer ||
                           term.kind == Term::Kind::string;
    if (in_memory || (term.kind == Term::Kind::name && find(term.text))) return;
    argument.type = target;
    argument.by_address = true;
  }

  void add(Argument& argument, const Term& term) {
    const Type& type = argument.type;
    const bool points = type.kind == Type::Kind::pointer || type.kind == Type::Kind::reference;
    const bool is_buffer = term.kind == Term::Kind::string || term.kind == Term::Kind::buffer;
    if (type.kind == Type::Kind::aggregate && term.is_name("any")) {
      argument.buffers.push_back(random_bytes({.contents = Bytes(type.size)}));
    } else if (is_buffer && (points || type.kind == Type::Kind::aggregate)) {
      argument.buffers.push_back(buffer(term));
    } else if (type.kind == Type::Kind::aggregate) {
      throw InputError("{} needs its {} bytes, as hex(\"...\"), zeros(n) or bytes(n){}", type.name, type.size,
                       argument.by_address && !type.nontrivial ? "; or write &name for a variable" : "");
    } else if (is_buffer || (term.kind == Term::Kind::address && !points)) {
      throw InputError("its type is {}, not a pointer", type.name);
    } else if (term.is_name("any")) {
      argument.any = true;
      argument.runs = all_values(type);
    } else if (term.kind == Term::Kind::range) {
      argument.runs.push_back(parse_range(type, term.parts[0].text, term.parts[1].text,
                                          term.parts.size() > 2 ? term.parts[2].text : ""));
      argument.any |= argument.runs.back().kind == Run::Kind::every_float;
    } else if (points && term.kind != Term::Kind::number && !term.is_name("NULL") &&
               !term.is_name("nullptr")) {
      argument.symbol = (term.kind == Term::Kind::address ? "&" : "") + term.text;
      argument.runs.push_back({.first = address_of(term, type)});
    } else {
      argument.runs.push_back({.first = parse_scalar(type, term.text)});
    }
  }

  static void check(Argument& argument, const Term& term) {
    const Type& type = argument.type;
    const bool to_struct = !type.target.empty() && type.target[0].kind == Type::Kind::aggregate;
    if (to_struct && term.kind == Term::Kind::set && !argument.runs.empty() &&
        (argument.is_buffer() || term.parts[0].kind == Term::Kind::number)) {
      throw InputError(
          "braces make a set of values, not a {}; define one in a file of your own and pass &name",
          type.target[0].name);
    }
    if (argument.is_buffer() && !argument.runs.empty())
      throw InputError("a set cannot mix buffers with other values");
    if (term.parts.size() > 1) argument.symbol.clear();
    Wide count = 0;
    for (const auto& run : argument.runs) count += Wide{run.steps} + 1;
    if (count > Wide{1} << 64) throw InputError("the set has more than 2^64 values");
    for (const auto& buffer : argument.buffers) {
      const bool wrong =
          type.kind == Type::Kind::aggregate
              ? buffer.contents.size() != type.size || buffer.length_from
              : type.kind == Type::Kind::reference && buffer.contents.size() < type.target[0].size;
      if (wrong) throw InputError("{} bytes do not make a {}", buffer.contents.size(), type.name);
    }
  }

  std::optional<Address> find(const std::string& name) const {
    if (variant_.built.kept.contains(name)) return variant_.built.kept.at(name);
    const program::Symbol* symbol = variant_.program().symbol(name);
    if (!symbol) return {};
    return symbol->kind == program::Symbol::Kind::function
               ? make_abi(variant_.program())->pointer_to(symbol->address)
               : symbol->address;
  }

  // C++ turns a pointer to an object into one to its base.
  Address offset_within(Address address, const Type& pointer) const {
    const program::Program& program = variant_.program();
    for (const program::Symbol& symbol : program.symbols()) {
      if (symbol.address == address && symbol.kind == program::Symbol::Kind::object &&
          !pointer.target.empty())
        return program.offset_of_base(symbol, pointer.target[0]);
    }
    return 0;
  }

  Address address_of(const Term& term, const Type& type) const {
    const program::Program& program = variant_.program();
    const auto address = find(term.text);
    // A variable of a pointer's size may be a pointer, whose value and address are easily confused.
    const program::Symbol* symbol = program.symbol(term.text);
    const bool ambiguous = term.kind == Term::Kind::name && type.kind == Type::Kind::pointer &&
                           !variant_.built.kept.contains(term.text) && symbol &&
                           symbol->kind == program::Symbol::Kind::object &&
                           symbol->size == program.pointer_size();
    if (address && !ambiguous) return *address + offset_within(*address, type);
    if (term.kind == Term::Kind::name)
      throw InputError("{0} is no array or function; for a variable's address write &{0}", term.text);
    throw InputError("{} has no variable named {}. {}", program.name(), term.text,
                     program.suggest(term.text));
  }

  Buffer buffer(const Term& term) const {
    if (term.kind == Term::Kind::string)
      return {.contents = Bytes(term.text.c_str(), term.text.c_str() + term.text.size() + 1)};
    const Term& inner = term.parts[0];
    if (term.text == "zeros") return zeros(inner);
    if (term.text == "bytes") return random_bytes(zeros(inner));
    if (term.text == "hex" && inner.kind == Term::Kind::string) return {.contents = decode_hex(inner.text)};
    if (term.text != "file" || inner.kind != Term::Kind::string) {
      throw InputError("a buffer is bytes(n), zeros(n), hex(\"00ff\"), file(\"name\") or \"text\"");
    }
    if (!variant_.request().allow_host_files) throw InputError("file() is not allowed here");
    const std::string contents = read_file(inner.text, max_buffer);
    return {.contents = Bytes(contents.begin(), contents.end())};
  }

  // The contents depend on the position, so that implementations with one signature get the same.
  Buffer random_bytes(Buffer buffer) const {
    Random(variant_.request().seed, index_, arguments_[index_].buffers.size()).fill(buffer.contents);
    buffer.varies = true;
    return buffer;
  }

  Buffer zeros(const Term& length) const {
    Buffer buffer;
    Wide longest = 1;
    for (const auto& factor : length.kind == Term::Kind::product ? length.parts : std::vector{length}) {
      const bool variable = factor.kind == Term::Kind::name && !buffer.length_from;
      if (variable) buffer.length_from = length_argument(factor.text);
      const Wide value = variable ? highest_length(arguments_[*buffer.length_from])
                                  : parse_integer(factor.text).value_or(-1);
      if (value < 0 || value > max_buffer || (longest *= value) > max_buffer) {
        throw InputError("a buffer's length must be from 0 to {} bytes", max_buffer);
      }
      if (!variable) buffer.length_factor *= static_cast<unsigned>(value);
    }
    buffer.contents.resize(static_cast<std::size_t>(longest));
    return buffer;
  }

  std::size_t length_argument(const std::string& name) const {
    const auto found = std::ranges::find(arguments_, name, &Argument::name);
    if (found == arguments_.end() || found->type.kind != Type::Kind::integer || found->runs.empty()) {
      throw InputError("the length {0} is no integer argument; name one, as in f(bytes({0}), {0}=1..64)",
                       name);
    }
    return found - arguments_.begin();
  }

  // Negative if any value is.
  static Wide highest_length(const Argument& argument) {
    Wide highest = 0;
    for (const auto& run : argument.runs) {
      for (const Bits end : {run.first, run.first + run.steps * run.step}) {
        if (rank_of(argument.type, end) < 0) return -1;
        highest = std::max(highest, rank_of(argument.type, end));
      }
    }
    return highest;
  }

  const Variant& variant_;
  std::vector<Argument>& arguments_;
  std::size_t index_ = 0;
};

bool has_buffer(const Term& term) {
  return term.kind == Term::Kind::buffer || std::ranges::any_of(term.parts, has_buffer);
}

}  // namespace

Type written_type(const syntax::Argument& argument, unsigned pointer_size) {
  Spelling spelling;
  spelling.add(argument.term);
  Type type = integer_type(pointer_size, true);
  for (unsigned size = pointer_size; size <= 8; size *= 2) {
    type = integer_type(size, true);
    if (spelling.highest > highest_of(type) && spelling.lowest == 0) type = integer_type(size, false);
    if (spelling.lowest >= lowest_of(type) && spelling.highest <= highest_of(type)) break;
  }
  if (spelling.boolean || spelling.floating)
    type = cast_type(spelling.floating ? "float" : "bool", pointer_size);
  if (spelling.pointer) type = {Type::Kind::pointer, "void *", pointer_size, pointer_size};
  if (!argument.cast.empty()) type = cast_type(argument.cast, pointer_size);
  if (pointer_size == 2) type.alignment = std::min(type.alignment, 2U);
  return type;
}

std::vector<Argument> resolve_arguments(const Variant& variant, const syntax::Expression& expression,
                                        const std::vector<program::Parameter>& parameters) {
  std::vector<Argument> arguments;
  for (const auto& written : expression.arguments) {
    const bool passed = arguments.size() < parameters.size();
    const auto parameter =
        passed ? parameters[arguments.size()] : program::Parameter{"", written_type(written, 4)};
    arguments.push_back({.name = written.name.empty() ? parameter.name : written.name,
                         .type = parameter.type,
                         .passed = passed,
                         .cast = written.cast});
  }
  Resolver resolver(variant, arguments);
  // Buffers come second, since their lengths can be other arguments.
  for (const bool buffers : {false, true}) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      try {
        if (has_buffer(expression.arguments[i].term) == buffers)
          resolver.resolve(i, expression.arguments[i].term);
      } catch (const InputError& error) {
        const std::string& name = arguments[i].name;
        throw InputError("argument {}{} of {}: {}", i + 1, name.empty() ? "" : " (" + name + ")",
                         expression.function, error.what());
      }
    }
  }
  return arguments;
}

}  // namespace tickmark::measure
