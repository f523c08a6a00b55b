#pragma once

#include "active/active_side.hpp"

namespace weir {

class Environment;

// The parameter `rules` of a switch or a NIC.
class RulesParam {
 public:
  explicit RulesParam(Component& node);

  bool empty() const { return text_->empty() || *text_ == "[]"; }
  // Once the side knows its handlers and its ports. Throws an InputError.
  void load(ActiveSide& side, Environment& environment) const;

 private:
  Param<std::string> text_;
};

}  // namespace weir
