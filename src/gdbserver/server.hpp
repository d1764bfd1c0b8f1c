#pragma once

#include <functional>
#include <optional>
#include <string>

#include "remote/link.hpp"
#include "sim/machine.hpp"

namespace tickmark::gdbserver {

// Says why the machine stopped with a fault, for the debugger's console.
using FaultDescriber = std::function<std::string(const sim::Stop& stop)>;

// Serves one debugger after another, starting with the core halted. It returns when the debugger kills the
// program or on Ctrl-C, and with the firmware's status when that exits. A debugger that asked for extended
// mode keeps it serving through a kill or an exit, as with gdbserver.
std::optional<int> serve(sim::Machine& machine, remote::Listener& listener, const FaultDescriber& describe);

// The same for one debugger that is already connected, until it goes.
std::optional<int> serve(sim::Machine& machine, remote::Link debugger, const FaultDescriber& describe);

}  // namespace tickmark::gdbserver
