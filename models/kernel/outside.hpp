#pragma once

#include <functional>
#include <map>

#include "kernel/key.hpp"

namespace weir {

class Scheduler;

// The one way between the simulated machine and all else: the console, files, metrics, sockets, the job launcher and
// the end of the run. Nodes run ahead of each other, but the outside sees their steps in the order of their keys.
class Outside {
 public:
  using Action = std::function<void()>;

  // A debugger may write to any memory, so no spin is then hopeless.
  bool has_debugger = false;

  Outside(Scheduler& scheduler, Picos control_latency) : scheduler_(scheduler), control_latency_(control_latency) {}

  // The time that news takes from one node to the others when it goes by no link.
  Picos control_latency() const { return control_latency_; }

  // For a step that needs an answer. If this is false, it must do nothing, and is to be tried again at the same key.
  bool admits();
  // Throws unless every earlier step of every node has happened.
  void require_order() const;
  // For a step that needs no answer. The action runs in that step's place in the order, and must touch no node.
  void post(Action action);

  // The action may touch any node, since all stand still at its time. From a step, that is a control latency or more
  // away.
  void at(Picos time, Action action);
  void announce(Action action);

 private:
  friend class Scheduler;

  Key first_key() const { return actions_.empty() ? kNoKey : actions_.begin()->first; }
  void run_first() { actions_.extract(actions_.begin()).mapped()(); }
  void add(Key key, Action action);

  Scheduler& scheduler_;
  const Picos control_latency_;
  std::multimap<Key, Action> actions_;
};

}  // namespace weir
