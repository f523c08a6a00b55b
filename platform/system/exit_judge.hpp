#pragma once

namespace weir {

// For a node on which an exit need not be the end of a program that the run waits for.
class ExitJudge {
 public:
  virtual ~ExitJudge() = default;

  // Asked once for each exit of one of its cores.
  virtual bool ends_program() const = 0;
};

}  // namespace weir
