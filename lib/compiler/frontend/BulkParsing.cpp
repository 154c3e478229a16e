#include "compiler/frontend/BulkParsing.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace clang;

namespace curepl {
namespace {

// An explicit instantiation may name private members.
void reserveIn(ASTContext &AST);
template <auto... Tables> struct TableAccess {
  friend void reserveIn(ASTContext &AST) { ((AST.*Tables).reserve(1 << 17), ...); }
};
template struct TableAccess<
    &ASTContext::DeclAttrs, &ASTContext::DependentNameTypes, &ASTContext::FunctionProtoTypes,
    &ASTContext::LValueReferenceTypes, &ASTContext::PointerTypes, &ASTContext::RValueReferenceTypes,
    &ASTContext::SubstTemplateTypeParmTypes, &ASTContext::TagTypes,
    &ASTContext::TemplateSpecializationTypes, &ASTContext::TemplateTypeParmTypes,
    &ASTContext::TypedefTypes, &ASTContext::ExtQualNodes>;

} // namespace

void useHugePages() {
  constexpr int HeapSize = 1 << 30;
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  char *Start = static_cast<char *>(sbrk(0));
  void *volatile Heap = std::malloc(HeapSize);
  std::free(Heap);
  madvise(reinterpret_cast<void *>(llvm::alignAddr(Start, llvm::Align(4096))), HeapSize / 2,
          MADV_HUGEPAGE);
}

void enlargeTables(ASTContext &AST) { reserveIn(AST); }

} // namespace curepl
