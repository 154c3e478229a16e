// The text in pictures. Nothing here depends on the locale, which user code may change.
#pragma once

#include "curepl/Display.h"
#include "llvm/ADT/StringRef.h"

namespace curepl::pictures {

/// For an HTML element with a user's text, in which a notebook would typeset what is between
/// dollars.
constexpr llvm::StringLiteral NoMathematics = R"(class="tex2jax_ignore mathjax_ignore")";

inline llvm::StringRef textOf(Label Given) { return {Given.Start, Given.Size}; }

/// A user's text as one short line of characters that XML allows.
std::string plainText(Label Given);

/// The same, to go in HTML or SVG.
std::string escaped(Label Given);

/// Roughly how many columns of a terminal the text takes.
size_t columnsOf(llvm::StringRef Text);

std::string numberText(double Value, int Digits = 6);

/// A coordinate in SVG.
std::string px(double Value);

/// What follows the kind of picture in its plain form: its title, if it has one.
std::string quotedTitle(const Style &Look);

/// What ends the plain form if some values could not be drawn.
std::string leftOutNote(size_t Count);

} // namespace curepl::pictures
