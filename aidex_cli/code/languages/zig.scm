; grammar: zig
; extensions: zig
; visibility: private
; blank: (?:const|var) \w+((?:, (?:const |var )?\w+)+) =

(IDENTIFIER) @ref
[(line_comment) (doc_comment) (container_doc_comment)] @comment
"pub" @before

(SuffixExpr (IDENTIFIER) @call . (FnCallArguments))
(FieldOrFnCall function_call: (_) @call)

((VarDecl
  (IDENTIFIER) @import.alias
  (ErrorUnionExpr (SuffixExpr
    (BUILTINIDENTIFIER) @_builtin
    (FnCallArguments (_) @import.module)
    . (FieldOrFnCall field_access: (_) @import.name)?))) @import.statement
  (#eq? @_builtin "@import"))

(Decl (FnProto function: (_) @def.function) (Block)? @body) @extent
(TestDecl [(STRINGLITERALSINGLE) (IDENTIFIER)] @def.function (Block) @body) @extent
(Block) @locals
(AssignExpr "return" (ErrorUnionExpr (SuffixExpr (ContainerDecl) @members)))

; A type is a constant whose value is a container.
(VarDecl ["const" "var"] . (IDENTIFIER)) @extent
(Decl ["extern" "export" "threadlocal" (STRINGLITERALSINGLE)] @before (VarDecl))
(VarDecl "const" . (IDENTIFIER) @def.constant)
(VarDecl "var" . (IDENTIFIER) @def.variable)
(VarDecl (IDENTIFIER) @def.struct (ErrorUnionExpr (SuffixExpr (ContainerDecl "{" @body))))
((VarDecl (IDENTIFIER) @def.enum (ErrorUnionExpr (SuffixExpr (ContainerDecl (ContainerDeclType) @_keyword))))
  (#match? @_keyword "^enum"))
(VarDecl (IDENTIFIER) @def.enum (ErrorUnionExpr (SuffixExpr (ErrorSetDecl "{" @body))))

(ContainerField field_member: (_) @def.field @public) @extent
(ContainerField !field_member . (ErrorUnionExpr (SuffixExpr . (IDENTIFIER) @def.constant @public .))) @extent
(ErrorSetDecl field_constant: (_) @def.constant @public @extent)
