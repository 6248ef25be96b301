#include "core/kernels/formula_terms.h"

namespace firecrest::formula {
namespace {

/// A formula makes terms of plain numbers, which cannot say where they belong.
thread_local Recording* current = nullptr;

}  // namespace

Recording::Recording() { current = this; }
Recording::~Recording() { current = nullptr; }

[[gnu::noinline]] Term Term::record(const TermDefinition& definition) {
  Term term;
  term.position_ = static_cast<int32_t>(current->terms.size());
  current->terms.push_back(definition);
  return term;
}

Term::Term(double constant) : Term(record({.function = "constant", .value = static_cast<float>(constant)})) {}

Term Term::input(size_t position) {
  return record({.function = "input", .value = static_cast<float>(position)});
}

Term Term::call(const char* function, Term a, Term b, Term c) {
  return record({function, {a.position_, b.position_, c.position_}});
}

float Term::value() const { return current->terms[position_].value; }

}  // namespace firecrest::formula
