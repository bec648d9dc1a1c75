; grammar: cpp
; extensions: cc cpp cxx c++ h hh hpp hxx h++ inl ipp tpp tcc cppm ixx cu cuh ino
; include: c-family
; visibility: public
; preprocessor: macros
; dialect: objc

(namespace_identifier) @ref

(call_expression function: [
  (template_function name: (_) @call)
  (field_expression field: [(template_method name: (_) @call) (dependent_name (template_method name: (_) @call))])
  (qualified_identifier name: [
    (identifier) @call
    (template_function name: (_) @call)
    (qualified_identifier name: [
      (identifier) @call
      (template_function name: (_) @call)
      (qualified_identifier name: [(identifier) @call (template_function name: (_) @call)])
    ])
  ])
])
(new_expression type: [
  (type_identifier) @call
  (template_type name: (_) @call)
  (qualified_identifier name: [(type_identifier) @call (template_type name: (_) @call)])
])
(compound_literal_expression type: (type_identifier) @call)
(declaration type: (type_identifier) @call declarator: (init_declarator value: (argument_list)))

(using_declaration) @import.statement
(using_declaration "namespace" (_) @import.module)
((using_declaration (qualified_identifier) @import.path) @_using (#not-match? @_using "^using\\s+namespace\\b"))
(namespace_alias_definition name: (_) @import.alias (_) @import.module) @import.statement

(namespace_definition name: (_) @def.namespace body: (_) @body) @extent
(namespace_definition !name body: (declaration_list [(function_definition) (class_specifier) (struct_specifier)] @private))
(translation_unit (_ (storage_class_specifier "static") @private))
(declaration_list (_ (storage_class_specifier "static") @private))
(alias_declaration name: (_) @def.type) @extent
(concept_definition name: (_) @def.interface) @extent
(template_declaration) @wrapper
(friend_declaration "friend" @before (function_definition declarator: (_) @free))
[(friend_declaration (declaration)) (template_instantiation)] @locals
[(attribute_declaration) (attribute_specifier)] @attached

(class_specifier
  name: [
    (type_identifier) @def.class
    (template_type name: (_) @def.class)
    (qualified_identifier scope: (_) @owner name: [(type_identifier) @def.class (template_type name: (_) @def.class)])
  ]
  body: (_) @body @section.private) @extent
(struct_specifier
  name: [
    (template_type name: (_) @def.struct)
    (qualified_identifier scope: (_) @owner name: [(type_identifier) @def.struct (template_type name: (_) @def.struct)])
  ]
  body: (_) @body) @extent
(base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @base)
(field_declaration_list (access_specifier ["public" @section.public "protected" @section.protected "private" @section.private]))

(field_initializer_list) @body
(reference_declarator [(identifier) @def.variable (field_identifier) @def.field (type_identifier) @def.type])
(init_declarator declarator: (qualified_identifier scope: (_) @owner name: (identifier) @def.variable))
(operator_cast "operator" @def.prototype type: (_) @name.end)
(function_definition declarator: (qualified_identifier scope: (_) @owner name: (operator_cast)))

(function_declarator declarator: [
  (operator_name) @def.prototype
  (destructor_name) @def.prototype
  (template_function name: (_) @def.prototype)
  (template_method name: (_) @def.prototype)
  (qualified_identifier
    scope: (_) @owner
    name: [(identifier) @def.prototype (operator_name) @def.prototype (destructor_name) @def.prototype (template_function name: (_) @def.prototype)])
  (qualified_identifier name: (qualified_identifier
    scope: (_) @owner
    name: [(identifier) (operator_name) (destructor_name)] @def.prototype))
  (qualified_identifier name: (qualified_identifier name: (qualified_identifier
    scope: (_) @owner
    name: [(identifier) (operator_name) (destructor_name)] @def.prototype)))
])

; In `a::B::C::f`, a capital tells the outer type from the namespace.
((function_declarator declarator: [
  (qualified_identifier scope: (_) @owner name: (qualified_identifier))
  (qualified_identifier name: (qualified_identifier scope: (_) @owner name: (qualified_identifier)))
]) (#match? @owner "^[A-Z]"))

; `DISALLOW_COPY(Orders);` is no constructor.
((declaration !type declarator: (function_declarator declarator: (identifier) @def.none))
  (#match? @def.none "^[A-Z0-9]*_[A-Z0-9_]*$"))
