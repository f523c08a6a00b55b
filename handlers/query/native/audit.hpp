#pragma once

#include "base/error.hpp"
#include "query/native/query.hpp"
#include "storage/file.hpp"

namespace weir::query {

// Says which row an operator refused, and what would make it take all. `audit` is as <weir/abi/query.h> describes.
InputError explain_audit(const Query& query, const File& audit);

}  // namespace weir::query
