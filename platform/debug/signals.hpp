#pragma once

namespace weir {

// From now on, that signal requests the simulation's attention. `flags` are those of sigaction().
void attend_to_signal(int signal, int flags);

// Whether SIGINT or SIGTERM has come.
bool is_interrupted();
// Whether SIGALRM has come since the last call.
bool take_alarm();

}  // namespace weir
