; grammar: kotlin
; extensions: kt kts
; visibility: public
; blank: :(?<=[ )]:) [^\n{=]{1,200}?( by [\w.]+(?:\(\))?) \{|(<[\w*?, ]{1,80}>|\?)::|\n *+(!?in) [^\n]{1,200} ->|(actual)(?<=[a-z] actual) va[lr] |\.\.(<)|(\$\$)"
; attached: (?m)^(@[\w.]++\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))(?=[ \t\r]*\n)

[(simple_identifier) (type_identifier) (interpolated_identifier)] @ref
[(line_comment) (multiline_comment)] @comment
(annotation) @attached

(call_expression . [(simple_identifier) @call (navigation_expression (navigation_suffix (simple_identifier) @call))])
(infix_expression . (_) . (simple_identifier) @call)
(constructor_invocation (user_type (type_identifier) @call . (type_arguments)? .))
(callable_reference (simple_identifier) @call)

(import_header) @import.statement
(import_header (identifier) @import.module (wildcard_import) @import.name)
((import_header (identifier) @import.path) @_import (#not-match? @_import "^[^\n/]*[*]"))
(import_alias (type_identifier) @import.alias)

(package_header (identifier) @def.namespace) @extent

(class_declaration (type_identifier) @def.class) @extent
(class_declaration "interface" (type_identifier) @def.interface)
(class_declaration "enum" (type_identifier) @def.enum)
(object_declaration (type_identifier) @def.class) @extent
(companion_object (type_identifier) @def.class) @extent
(type_alias (type_identifier) @def.type) @extent
(delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation (user_type) @base)])
[(class_body) (enum_class_body) (function_body) (getter) (setter)] @body

(function_declaration (simple_identifier) @def.function) @extent
(secondary_constructor "constructor" @def.method ["{" (constructor_delegation_call)]? @body) @extent
(receiver_type [(user_type) (nullable_type)] @owner)

(property_declaration [
  (variable_declaration (simple_identifier) @def.variable)
  (multi_variable_declaration (variable_declaration (simple_identifier) @def.variable))
]) @extent
((property_declaration (modifiers (property_modifier) @_const) (variable_declaration (simple_identifier) @def.constant))
  (#eq? @_const "const"))
(class_parameter (binding_pattern_kind) . (simple_identifier) @def.field) @extent
(enum_entry (simple_identifier) @def.constant) @extent
(companion_object (class_body [
  (function_declaration (simple_identifier) @static)
  (property_declaration (variable_declaration (simple_identifier) @static))
]))

[(anonymous_initializer) (lambda_literal) (anonymous_function) (getter) (setter)] @locals
(object_literal) @members
