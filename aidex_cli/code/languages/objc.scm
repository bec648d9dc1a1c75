; grammar: objc
; extensions: m mm
; include: c-family
; visibility: public
; preprocessor: macros
; marker: (?:\A|\n)(?:@(?:interface|protocol|class|import)\b|#import <\w+/)

(availability_attribute_specifier) @attached

(module_import path: (_) @import.module) @import.statement

; A method and its calls go by the first word of the selector.
(message_expression receiver: (_) . method: (identifier) @call)
(method_declaration (method_type) . (identifier) @def.method) @extent
(method_definition (method_type) . (identifier) @def.method (compound_statement) @body) @extent
(method_declaration "+" @static)
(method_definition "+" @static)

(implementation_definition [(function_definition declarator: (_) @free) (declaration declarator: (_) @free)])

(class_interface "@interface" . (identifier) @def.class !category) @extent
(class_interface "@interface" . (identifier) @def.scope "(") @extent
(class_implementation "@implementation" . (identifier) @def.class) @extent
(class_implementation "@implementation" . (identifier) @def.scope category: (_))
(protocol_declaration "@protocol" . (identifier) @def.interface) @extent
(class_interface superclass: (_) @base)
(class_interface (parameterized_arguments (type_name) @base))
(protocol_declaration (protocol_reference_list (identifier) @base))

; The signature of a type ends at its first member.
[(instance_variables) (qualified_protocol_interface_declaration) (implementation_definition) "@end"] @body
[(method_declaration) (property_declaration)] @body

(property_declaration) @extent
(instance_variable (struct_declaration) @extent)
(struct_declarator (identifier) @def.variable)
(block_pointer_declarator declarator: [(identifier) @def.variable (field_identifier) @def.field (type_identifier) @def.type])
(instance_variables "{" @section.protected "}" @section.public)
(visibility_specification ["@private" @section.private "@protected" @section.protected "@public" @section.public])
