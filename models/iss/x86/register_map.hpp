#pragma once

#include <array>
#include <vector>

#include "iss/block.hpp"

namespace weir::iss::x86 {

// Which guest registers live in host registers. Between blocks these are always the ones that compilers use most, so
// chaining moves nothing. A block that leans on others borrows the host registers of those that it hardly uses.
class RegisterMap {
 public:
  struct Loan {
    unsigned borrower;
    unsigned lender;
    int host;
  };

  static constexpr int kFirstCopy = 2;  // xmm0 and xmm1 are scratch.
  static constexpr int kCopies = 14;

  // The map between blocks.
  RegisterMap();
  explicit RegisterMap(const Block& block);

  // The host register's number, or -1.
  int host_of(unsigned guest) const { return hosts_[guest]; }
  // A float is always at home, and within a block it may have a copy here. Several may share one place.
  int copy_of(unsigned guest) const { return copies_[guest - kFirstFloatRegister]; }
  const std::vector<Loan>& loans() const { return loans_; }

 private:
  std::array<int, kRegisterCount> hosts_;
  std::array<int, kSinkRegister - kFirstFloatRegister> copies_{};
  std::vector<Loan> loans_;
};

}  // namespace weir::iss::x86
