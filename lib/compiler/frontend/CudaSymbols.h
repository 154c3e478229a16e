// What the back ends need to know about CUDA declarations and cannot tell from the IR.
#pragma once

#include "compiler/frontend/Emitter.h"
#include "compiler/ir/ParsedInput.h"
#include "clang/AST/Mangle.h"

namespace curepl {

/// Clang adds attributes by itself too, such as __constant__ to every constexpr variable.
template <class Attribute> bool isWritten(const clang::Decl *Declaration) {
  const auto *Found = Declaration->getAttr<Attribute>();
  return Found && !Found->isImplicit();
}

/// Declared __device__, __constant__ or __managed__.
bool isDeviceVariable(const clang::VarDecl *Variable);
bool isManaged(const clang::VarDecl *Variable);

/// A kernel's `extern __shared__ float s[]` claims the name and the symbol in its whole namespace,
/// so that no later input could declare `s` with another type. Call this before generating code.
void releaseSharedNames(llvm::ArrayRef<clang::NamedDecl *> Declarations);

/// The symbol for a declaration, as the given mangler spells it.
std::string mangle(clang::MangleContext &Mangler, clang::GlobalDecl Symbol);

/// On the host: pairs each kernel stub and device variable with its name on the device.
void findDeviceHandles(const Emitter &Declarations, clang::MangleContext &DeviceMangler,
                       ParsedInput &Input);

/// On the device: marks which variables can change, and lists those that the host can name.
void classifyDeviceVariables(const Emitter &Declarations, ParsedInput &Input);

/// On the device: Clang accepts __cluster_dims__ and then drops it, so the kernel would run without
/// clusters. And it makes a kernel of an earlier input a plain function, which a kernel then cannot
/// launch.
void describeKernels(const Emitter &Declarations, llvm::Module &Input);

} // namespace curepl
