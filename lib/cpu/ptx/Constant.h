// Constant expressions. Where the PTX manual and the assembler disagree, the assembler is followed,
// since a GPU runs what it makes.
#pragma once

#include "cpu/ptx/Lexer.h"
#include "cpu/ptx/Syntax.h"

namespace curepl::ptx {

/// How deep brackets and operators may nest, which bounds the parser's recursion.
inline constexpr unsigned MaxNesting = 64;

/// Takes the longest expression that starts at the current token, and gives its value as a literal.
std::optional<Operand> parseConstant(Lexer &Tokens);

} // namespace curepl::ptx
