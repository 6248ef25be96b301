#pragma once

#include "core/graph/op_def.h"

namespace firecrest {

/// What a LabelEncoder or OneHotEncoder looks its input up in. A OneHotEncoder's numbers are int64.
Tensor encoder_keys(const KernelCall& call);
const Attribute& encoder_values(const Attributes& attributes);
/// A LabelEncoder's value for a key that is not listed.
Attribute encoder_default(const Attributes& attributes);

[[noreturn]] void reject_unknown_category(size_t index);

}  // namespace firecrest
