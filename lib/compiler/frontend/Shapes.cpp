#include "compiler/frontend/Shapes.h"

#include "compiler/frontend/TypeNames.h"
#include "clang/AST/CXXInheritance.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Sema/EnterExpressionEvaluationContext.h"
#include "clang/Sema/Lookup.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace curepl {
namespace {

using Form = Shape::Form;

/// Stops at containers whose elements are ever new types.
constexpr unsigned MaxTypeDepth = 32;

std::optional<StringRef> characterPrefix(QualType Type) {
  if (Type->isCharType())
    return "";
  if (Type->isWideCharType())
    return "L";
  if (Type->isChar8Type())
    return "u8";
  if (Type->isChar16Type())
    return "u";
  if (Type->isChar32Type())
    return "U";
  return std::nullopt;
}

bool isText(QualType Type) {
  return characterPrefix(Type) && !Type->isSpecificBuiltinType(BuiltinType::UChar) &&
         !Type->isSpecificBuiltinType(BuiltinType::SChar);
}

bool isInStandardLibrary(const Decl *Class) {
  for (const DeclContext *Scope = Class->getDeclContext(); Scope; Scope = Scope->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(Scope);
        Namespace && Namespace->getName() == "std")
      return true;
  return false;
}

class Describer {
public:
  Describer(Sema &Analysis, SourceLocation Location)
      : Analysis(Analysis), AST(Analysis.getASTContext()), Location(Location) {}

  unsigned add(QualType Type) {
    const QualType Key = displayedType(AST, Type).getUnqualifiedType();
    const auto [Entry, IsNew] = Indices.try_emplace(Key, Result.Value.Shapes.size());
    const unsigned Index = Entry->second;
    if (IsNew) {
      Result.Value.Shapes.emplace_back();
      ++Depth;
      Shape Described = Depth < MaxTypeDepth ? shapeOf(Key) : Shape();
      --Depth;
      if (!Key->isIncompleteType())
        Described.Size = AST.getTypeSizeInChars(Key).getQuantity();
      Result.Value.Shapes[Index] = std::move(Described);
    }
    return Index;
  }

  void addBundle(QualType Type) {
    FunctionDecl *Writer = Type->isRecordType()
                               ? resolve("__curepl", "mimeBundle", Type.getUnqualifiedType(), true)
                               : nullptr;
    if (!Writer)
      return;
    Result.Value.BundleShape = Result.Value.Shapes.size();
    Result.Value.Shapes.push_back({.Kind = Form::Visited, .Function = addFunction(Writer)});
  }

  Description Result;

private:
  Shape shapeOf(QualType Type) {
    if (Type->isReferenceType())
      return {.Kind = Form::Reference};
    if (!Analysis.isCompleteType(Location, Type))
      return {};
    if (Type->isEnumeralType())
      return enumShape(Type);
    if (Type->isBooleanType())
      return {.Kind = Form::Bool};
    if (const std::optional<StringRef> Prefix = characterPrefix(Type))
      return {.Kind = Form::Character, .Name = Prefix->str(), .IsText = isText(Type)};
    if (Type->isIntegerType())
      return {.Kind = Type->isSignedIntegerType() ? Form::Signed : Form::Unsigned};
    const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
    const StringRef ClassName = Class && Class->getIdentifier() ? Class->getName() : "";
    if (Type->isBFloat16Type() || ClassName == "__nv_bfloat16")
      return {.Kind = Form::Floating, .Name = "bfloat"};
    if ((Type->isRealFloatingType() && !Type->isFloat128Type()) || ClassName == "__half")
      return {.Kind = Form::Floating};
    if (Type->isNullPtrType())
      return {.Kind = Form::NullPointer};
    if (Type->isFunctionPointerType() || Type->isMemberFunctionPointerType())
      return {.Kind = Form::FunctionPointer};
    if (Type->isPointerType())
      return pointerShape(Type->getPointeeType());
    if (const ConstantArrayType *Array = AST.getAsConstantArrayType(Type))
      return {.Kind = Form::Array, .Parts = {{.Shape = add(Array->getElementType())}}};
    if (const auto *Vector = Type->getAs<VectorType>())
      return {.Kind = Form::Array, .Parts = {{.Shape = add(Vector->getElementType())}}};
    return Class ? classShape(Type, Class) : Shape();
  }

  Shape pointerShape(QualType Pointee) {
    if (isText(Pointee))
      return {.Kind = Form::String, .Parts = {{.Shape = add(Pointee)}}};
    // It may point into device memory, of which the printer shows a copy.
    if (AST.getLangOpts().CUDA && Pointee->isObjectType() && !Pointee->isIncompleteType() &&
        Pointee.isTriviallyCopyableType(AST))
      return {.Kind = Form::Pointer, .Parts = {{.Shape = add(Pointee)}}};
    return {.Kind = Form::Pointer};
  }

  Shape enumShape(QualType Type) {
    const EnumDecl *Enum = Type->castAsEnumDecl();
    const QualType Underlying = Enum->getIntegerType();
    Shape Described{.Kind = Form::Enum, .Name = typeName(AST, Underlying)};
    Described.Parts.push_back({.Position = Underlying->isSignedIntegerType()});
    const bool ShowEnumName = isa<TypedefType>(Type) && Enum->getIdentifier();
    for (const EnumConstantDecl *Enumerator : Enum->enumerators())
      Described.Parts.push_back(
          {.Name = ShowEnumName
                       ? Enum->getQualifiedNameAsString() + "::" + Enumerator->getNameAsString()
                       : Enumerator->getQualifiedNameAsString(),
           .Position = Enumerator->getInitVal().extOrTrunc(64).getZExtValue()});
    return Described;
  }

  /// The function that `Namespace::Name([out, ](const Type *)p)` would call.
  FunctionDecl *resolve(StringRef Namespace, StringRef Name, QualType Type, bool TakesPrinter) {
    const EnterExpressionEvaluationContext Unevaluated(
        Analysis, Sema::ExpressionEvaluationContext::Unevaluated);
    const Sema::SFINAETrap Trap(Analysis, /*WithAccessChecking=*/true);
    SmallVector<Expr *, 2> Arguments;
    if (TakesPrinter)
      Arguments.push_back(new (AST) CXXNullPtrLiteralExpr(AST.NullPtrTy, Location));
    Arguments.push_back(
        new (AST) OpaqueValueExpr(Location, AST.getPointerType(Type.withConst()), VK_PRValue));
    const ExprResult Call = callByName(Analysis, Namespace, Name, Arguments, Location);
    if (!Call.isUsable() || Trap.hasErrorOccurred())
      return nullptr;
    auto *Resolved = dyn_cast<CallExpr>(Call.get()->IgnoreImplicit());
    return Resolved ? Resolved->getDirectCallee() : nullptr;
  }

  unsigned addFunction(FunctionDecl *Function) {
    Result.Functions.push_back(Function);
    return Result.Value.FunctionCount++;
  }

  std::optional<Shape> customShape(QualType Type, const CXXRecordDecl *Class) {
    FunctionDecl *Printer = resolve("cling", "printValue", Type, false);
    if (!Printer || Printer->getNumParams() != 1 ||
        AST.getSourceManager().isInSystemHeader(Printer->getLocation()) ||
        typeName(AST, Printer->getReturnType().getCanonicalType()) != "std::string")
      return std::nullopt;
    const CXXRecordDecl *Base = Printer->getParamDecl(0)->getType()->getPointeeCXXRecordDecl();
    if (!Base)
      return std::nullopt;
    uint64_t Offset = 0;
    if (CXXBasePaths Paths; Class->isDerivedFrom(Base, Paths))
      for (const CXXBasePathElement &Step : Paths.front()) {
        const CXXRecordDecl *Next = Step.Base->getType()->getAsCXXRecordDecl();
        Offset =
            Step.Base->isVirtual()
                ? AST.toBits(AST.getASTRecordLayout(Class).getVBaseClassOffset(Next))
                : Offset + AST.toBits(AST.getASTRecordLayout(Step.Class).getBaseClassOffset(Next));
      }
    return Shape{
        .Kind = Form::Custom, .Parts = {{.Position = Offset}}, .Function = addFunction(Printer)};
  }

  std::optional<Shape> visitedShape(QualType Type, const CXXRecordDecl *Class) {
    FunctionDecl *Walker = nullptr;
    if (isInStandardLibrary(Class) && Class->getIdentifier())
      Walker = resolve("__curepl", Class->getName(), Type, true);
    for (const StringRef Generic :
         {"thrustVector", "thrustPointer", "thrustReference", "map", "range"})
      Walker = Walker ? Walker : resolve("__curepl", Generic, Type, true);
    if (!Walker)
      return std::nullopt;
    Shape Described{.Kind = Form::Visited, .Function = addFunction(Walker)};
    const auto *Parts =
        cast<ClassTemplateSpecializationDecl>(Walker->getReturnType()->getAsCXXRecordDecl());
    for (const TemplateArgument &Part : Parts->getTemplateArgs()[0].pack_elements())
      Described.Parts.push_back({.Shape = add(Part.getAsType().getNonReferenceType())});
    return Described;
  }

  /// Adds the public fields of the class and its bases. False if they are a library's own business.
  bool addFields(const CXXRecordDecl *Class, uint64_t Offset, Shape &Described) {
    const ASTRecordLayout &Layout = AST.getASTRecordLayout(Class);
    for (const CXXBaseSpecifier &Specifier : Class->bases()) {
      const CXXRecordDecl *Base = Specifier.getType()->getAsCXXRecordDecl();
      if (!Specifier.isVirtual() && Specifier.getAccessSpecifier() == AS_public)
        addFields(Base, Offset + AST.toBits(Layout.getBaseClassOffset(Base)), Described);
    }
    if (AST.getSourceManager().isInSystemHeader(Class->getLocation()) &&
        llvm::any_of(Class->fields(),
                     [](const FieldDecl *Field) { return Field->getName().starts_with("_"); }))
      return false;
    for (const FieldDecl *Field : Class->fields()) {
      // Only one member of a union is alive, and following another's pointers could fault.
      if (Field->getAccess() != AS_public || Field->isUnnamedBitField() ||
          (Class->isUnion() && !Field->getType().isTriviallyCopyableType(AST)))
        continue;
      Described.Parts.push_back({Field->getNameAsString(), add(Field->getType()),
                                 Offset + Layout.getFieldOffset(Field->getFieldIndex()),
                                 Field->isBitField() ? Field->getBitWidthValue() : 0});
    }
    return true;
  }

  Shape classShape(QualType Type, const CXXRecordDecl *Class) {
    if (Class->isLambda())
      return {};
    if (std::optional<Shape> Custom = customShape(Type, Class))
      return *Custom;
    if (std::optional<Shape> Visited = visitedShape(Type, Class))
      return *Visited;
    Shape Described{.Kind = Form::Record};
    return addFields(Class, 0, Described) && !Described.Parts.empty() ? Described : Shape();
  }

  Sema &Analysis;
  ASTContext &AST;
  SourceLocation Location;
  llvm::DenseMap<QualType, unsigned> Indices;
  unsigned Depth = 0;
};

} // namespace

Description describe(Sema &Analysis, QualType Type, SourceLocation Location) {
  Describer Builder(Analysis, Location);
  Builder.add(Type);
  Builder.addBundle(Type);
  return std::move(Builder.Result);
}

ExprResult callByName(Sema &Analysis, StringRef Namespace, StringRef Name, MultiExprArg Arguments,
                      SourceLocation Location) {
  ASTContext &AST = Analysis.getASTContext();
  auto *Scope =
      AST.getTranslationUnitDecl()->lookup(&AST.Idents.get(Namespace)).find_first<NamespaceDecl>();
  LookupResult Found(Analysis, &AST.Idents.get(Name), Location, Sema::LookupOrdinaryName);
  if (!Scope || !Analysis.LookupQualifiedName(Found, Scope))
    return ExprError();
  const ExprResult Callee = Analysis.BuildDeclarationNameExpr({}, Found, /*NeedsADL=*/false);
  if (Callee.isInvalid())
    return Callee;
  return Analysis.BuildCallExpr(nullptr, Callee.get(), Location, Arguments, Location);
}

} // namespace curepl
