// Turns a kernel into machine code for this processor.
#pragma once

#include "cpu/flow/Program.h"
#include "cpu/flow/Variant.h"
#include "cpu/run/Abi.h"
#include "llvm/Support/Error.h"
#include <memory>

namespace curepl::cpu {

/// Not for several threads at once.
class KernelCompiler {
public:
  static llvm::Expected<std::unique_ptr<KernelCompiler>> create(const AddressWindow &Window);
  ~KernelCompiler();

  /// The variant that suits blocks of this shape.
  Variant chooseVariant(const Program &Code, unsigned SizeX, unsigned Rows) const;

  /// The program's blocks must be in order. The error names what is not implemented.
  llvm::Expected<CompiledKernel> compile(const Program &Code, const Variant &Launch);

private:
  struct Parts;
  explicit KernelCompiler(std::unique_ptr<Parts> Self);

  std::unique_ptr<Parts> Self;
};

} // namespace curepl::cpu
