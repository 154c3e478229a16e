#include "compiler/frontend/TypeNames.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace curepl {
namespace {

bool isWorthKeeping(const TypedefNameDecl *Typedef) {
  const QualType Meaning = Typedef->getUnderlyingType();
  return (Meaning->isRecordType() || Meaning->isEnumeralType() ||
          Meaning->isFunctionPointerType() ||
          (Meaning->isPointerType() && Meaning->getPointeeType()->isRecordType())) &&
         Typedef->getDeclContext()->getRedeclContext()->isFileContext() &&
         !Typedef->getName().starts_with("_");
}

/// A library's aliases, such as enable_if_t, say less than what they stand for. Thrust's vectors
/// are the exception.
bool isWorthKeeping(const TemplateDecl *Alias) {
  return !Alias->getASTContext().getSourceManager().isInSystemHeader(Alias->getLocation()) ||
         Alias->getName().ends_with("_vector");
}

void replaceAll(std::string &Text, StringRef From, StringRef To) {
  for (size_t At = Text.find(From); At != std::string::npos; At = Text.find(From, At + To.size()))
    Text.replace(At, From.size(), To);
}

} // namespace

QualType displayedType(const ASTContext &AST, QualType Type) {
  const Qualifiers Qualified = Type.getQualifiers();
  for (const auto *Typedef = Type->getAs<TypedefType>(); Typedef;
       Typedef = Typedef->desugar()->getAs<TypedefType>())
    if (isWorthKeeping(Typedef->getDecl()))
      return AST.getQualifiedType(
          AST.getTypedefType(ElaboratedTypeKeyword::None, std::nullopt, Typedef->getDecl()),
          Qualified);
  if (const auto *Instance = Type->getAs<TemplateSpecializationType>();
      Instance && Instance->isTypeAlias() && Type->isRecordType() &&
      isWorthKeeping(Instance->getTemplateName().getAsTemplateDecl()))
    return AST.getQualifiedType(Instance, Qualified);
  if (Type->isPointerType())
    return AST.getQualifiedType(AST.getPointerType(displayedType(AST, Type->getPointeeType())),
                                Qualified);
  return Type.getCanonicalType();
}

std::string typeName(const ASTContext &AST, QualType Type, bool LocateLambdas) {
  PrintingPolicy Policy = AST.getPrintingPolicy();
  Policy.FullyQualifiedName = true;
  Policy.SuppressUnwrittenScope = true;
  Policy.SplitTemplateClosers = true;
  Policy.AnonymousTagLocations = LocateLambdas || Type->isEnumeralType();
  std::string Name = displayedType(AST, Type).getAsString(Policy);

  static constexpr std::pair<StringRef, StringRef> Aliases[] = {
      {"std::basic_string<char>", "std::string"},
      {"std::basic_string<wchar_t>", "std::wstring"},
      {"std::basic_string<char16_t>", "std::u16string"},
      {"std::basic_string<char32_t>", "std::u32string"},
      {"std::basic_string_view<char>", "std::string_view"}};
  for (const auto &[Full, Alias] : Aliases) {
    replaceAll(Name, (Full + " >").str(), (Alias + ">").str());
    replaceAll(Name, Full, Alias);
  }
  return Name;
}

} // namespace curepl
