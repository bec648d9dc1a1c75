; grammar: dart
; extensions: dart
; interpreters: dart
; visibility: public
; private: _
; blank: library;

[(identifier) (type_identifier) (identifier_dollar_escaped)] @ref
[(comment) (documentation_comment)] @comment
(annotation) @attached

; An expression is a flat row of selectors to this grammar.
((identifier) @call . (selector (argument_part)))
((selector (_ (identifier) @call)) . (selector (argument_part)))
(cascade_section (cascade_selector (identifier) @call) . (argument_part))
(cascade_section (unconditional_assignable_selector (identifier) @call) . (argument_part))
(new_expression [(type_identifier) (identifier)] @call . (type_arguments)? . (arguments))
(const_object_expression [(type_identifier) (identifier)] @call . (type_arguments)? . (arguments))

[(import_or_export) (part_directive)] @import.statement
(uri) @import.module
(import_specification "as" (identifier) @import.alias)
(combinator "show" (identifier) @import.name)

(library_name (dotted_identifier_list) @def.namespace) @extent
(class_definition name: (_) @def.class) @extent
(mixin_application_class (identifier) @def.class) @extent
(mixin_declaration (identifier) @def.class) @extent
(enum_declaration name: (_) @def.enum) @extent
(extension_type_declaration name: (_) @def.class) @extent
(extension_declaration class: (type_identifier) @def.scope) @extent
(type_alias [((type_identifier) @def.type . (type_parameters)? . "=") ((type_identifier) @def.type . (type_parameters)? . (formal_parameter_list))]) @extent
((superclass (type_identifier) @base) (#match? @base "^[_$]*[A-Z]"))
(mixins (type_identifier) @base)
(interfaces (type_identifier) @base)
(mixin_declaration (type_identifier) @base)
[(class_body) (enum_body) (initializers)] @body

; A function's body stands beside its signature.
[(method_signature) (declaration) (local_function_declaration)] @extent
(program [(function_signature) (getter_signature) (setter_signature)] @extent)
(function_body) @after @body
(function_body ["async" "async*"] @async)
(function_signature name: (_) @def.function)
(getter_signature name: (_) @def.function)
(setter_signature name: (_) @def.function)
(operator_signature "operator" @def.method . _ @name.end . (formal_parameter_list))
(constructor_signature (identifier) @def.method . (formal_parameter_list))
(constant_constructor_signature (identifier) @def.method . (formal_parameter_list))
(factory_constructor_signature (identifier) @def.method . (formal_parameter_list))
(redirecting_factory_constructor_signature (identifier) @def.method . (formal_parameter_list))

; So do the type and keywords of a top-level variable.
(program [(static_final_declaration_list) (initialized_identifier_list)] @extent)
(program [(const_builtin) (final_builtin) (inferred_type) (type_identifier) (type_arguments) (nullable_type) "late"] @before)
(static_final_declaration . (identifier) @def.constant)
(initialized_identifier_list (initialized_identifier . (identifier) @def.variable))
(representation_declaration name: (_) @def.field) @extent
(enum_constant name: (_) @def.constant) @extent
