; What JavaScript and TypeScript share.

[
  (identifier)
  (property_identifier)
  (private_property_identifier)
  (shorthand_property_identifier)
  (shorthand_property_identifier_pattern)
] @ref
(comment) @comment

(call_expression function: [(identifier) @call (member_expression property: (_) @call)])
(new_expression constructor: [(identifier) @call (member_expression property: (_) @call)])
(decorator [(identifier) @call (member_expression property: (_) @call)])

(decorator) @attached
(export_statement declaration: (_)) @wrapper
(export_statement (export_clause (export_specifier name: (identifier) @sets.public)) !source)
(export_statement value: (identifier) @sets.public)
(lexical_declaration . (variable_declarator) .) @wrapper
(variable_declaration . (variable_declarator) .) @wrapper

(class_declaration name: (_) @def.class body: (_) @body) @extent
(function_declaration name: (_) @def.function body: (_) @body) @extent
(generator_function_declaration name: (_) @def.function body: (_) @body) @extent

(arrow_function body: (_) @locals)
(function_expression body: (_) @locals)
(generator_function body: (_) @locals)
(class_static_block) @locals
(for_statement initializer: (_) @locals)

(method_definition
  name: [
    (property_identifier) @def.function
    (private_property_identifier) @def.function @private
    (computed_property_name) @def.function
    (string (string_fragment) @def.function)
  ]
  body: (_) @body) @extent
(class_body (method_definition name: (property_identifier) @def.method))
(class_body "{" @section.public)

; A variable is of the kind of its value.
(variable_declarator name: (identifier) @def.variable) @extent
(variable_declarator
  name: (identifier) @def.function
  value: [
    (arrow_function "async"? @async body: (_) @body)
    (function_expression "async"? @async body: (_) @body)
    (generator_function "async"? @async body: (_) @body)
  ])
(variable_declarator name: (identifier) @def.class value: (class body: (_) @body))
(variable_declarator
  name: [
    (array_pattern (identifier) @def.variable)
    (object_pattern [
      (shorthand_property_identifier_pattern) @def.variable
      (pair_pattern value: (identifier) @def.variable)
    ])
  ]) @extent
(export_statement declaration: (lexical_declaration (variable_declarator name: (identifier) @public)))

; A function in a wrapper that returns one like it.
((variable_declarator
  name: (identifier) @def.function
  value: (call_expression
    function: [(identifier) @_wrapper (member_expression property: (_) @_wrapper)]
    arguments: (arguments . [(arrow_function body: (_) @body) (function_expression body: (_) @body)])))
  (#any-of? @_wrapper "memo" "forwardRef" "useCallback" "debounce" "throttle" "memoize" "once"))

; `const Row = memo(function Row() {})` defines one thing.
((variable_declarator
  name: (identifier) @def.none
  value: (call_expression arguments: (arguments . (function_expression name: (_) @_inner) .) @wrapper) @wrapper) @wrapper
  (#eq? @def.none @_inner))

; Functions in object literals.
(pair
  key: [(property_identifier) @def.function (string (string_fragment) @def.function)]
  value: [
    (arrow_function "async"? @async body: (_) @body)
    (function_expression "async"? @async body: (_) @body)
    (generator_function "async"? @async body: (_) @body)
  ]) @extent
(pair key: (property_identifier) @def.scope value: (object)) @extent
(variable_declarator
  value: (object [
    (method_definition name: (property_identifier) @def.method)
    (pair key: (property_identifier) @def.method value: [(arrow_function) (function_expression)])
  ]))

; `a.f = function`, also at the head of a chain of assignments. `exports` and `prototype` own nothing themselves.
((assignment_expression
  left: (member_expression object: [(identifier) (member_expression)] @_object property: (_) @def.function @_name)
  right: [
    (arrow_function "async"? @async body: (_) @body)
    (function_expression "async"? @async body: (_) @body)
    (generator_function "async"? @async body: (_) @body)
    (assignment_expression right: [(arrow_function) (function_expression)])
  ]) @extent
  (#not-eq? @_name "exports")
  (#not-match? @_object "^this\\."))
((assignment_expression
  left: (member_expression object: [(identifier) (member_expression)] @owner)
  right: [
    (arrow_function)
    (function_expression)
    (generator_function)
    (assignment_expression right: [(arrow_function) (function_expression)])
  ])
  (#not-match? @owner "^(module|exports|window|global|globalThis|this)\\b|\\.prototype$"))
((assignment_expression
  left: (member_expression object: (member_expression object: (_) @owner property: (_) @_prototype) property: (_) @def.field @public)) @extent
  (#eq? @_prototype "prototype"))
((assignment_expression
  left: (member_expression object: (_) @def.scope property: (_) @_prototype)
  right: (object)) @extent
  (#eq? @_prototype "prototype"))
((assignment_expression left: (member_expression object: (_) @_exports property: (_) @def.variable @public)) @extent
  (#any-of? @_exports "exports" "module.exports"))
(assignment_expression
  left: (member_expression)
  right: (class name: (_) @def.class body: (_) @body) @extent)
((assignment_expression
  left: (_) @_exports
  right: (function_expression name: (_) @def.function @public body: (_) @body) @extent)
  (#any-of? @_exports "exports" "module.exports"))
((assignment_expression
  left: (member_expression property: (_) @def.function @public) @_exports
  right: [(arrow_function "async"? @async body: (_) @body) (function_expression "async"? @async !name body: (_) @body)]) @extent
  (#eq? @_exports "module.exports"))
(assignment_expression
  left: (identifier) @def.function
  right: [(arrow_function "async"? @async body: (_) @body) (function_expression "async"? @async body: (_) @body)]) @extent

(assignment_expression right: (assignment_expression) @chained)
(variable_declarator value: (assignment_expression) @chained)
(variable_declarator
  name: (identifier) @def.function
  value: (assignment_expression right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]))

; Named expressions that nothing else names.
(arguments [
  (function_expression name: (_) @def.function body: (_) @body)
  (class name: (_) @def.class body: (_) @body)
] @extent)
(parenthesized_expression (function_expression name: (_) @def.function body: (_) @body) @extent)
(return_statement [
  (function_expression name: (_) @def.function body: (_) @body)
  (class name: (_) @def.class body: (_) @body)
] @extent)
(export_statement
  "default" @def.function
  value: [(arrow_function "async"? @async body: (_) @body) (function_expression "async"? @async body: (_) @body)]) @extent
(export_statement "default" @def.class value: (class body: (_) @body)) @extent

(import_statement) @import.statement
(import_statement source: (_) @import.module)
(import_clause (identifier) @import.default)
(import_specifier name: (_) @import.name)
(import_specifier alias: (_) @import.alias)
(namespace_import (identifier) @import.alias)
(export_statement source: (_) @import.module) @import.statement
(export_statement "*" @import.name)
(export_specifier name: (_) @import.name)
(export_specifier alias: (_) @import.alias)
(namespace_export (identifier) @import.alias)

((call_expression function: [(identifier) (import)] @_require arguments: (arguments . (string) @import.module)) @import.statement
  (#any-of? @_require "require" "import"))
((variable_declarator
  name: [(identifier) @import.alias (object_pattern)]
  value: [
    (call_expression function: (identifier) @_require)
    (await_expression (call_expression function: (import) @_require))
  ]) @import.statement
  (#any-of? @_require "require" "import"))
; Apart from the value: a pattern that waits for it costs the cube of the number of names.
(variable_declarator name: (object_pattern [
  (shorthand_property_identifier_pattern) @import.name
  (pair_pattern key: (_) @import.name value: (identifier) @import.alias)
]))
((variable_declarator
  name: (identifier) @import.alias
  value: (member_expression object: (call_expression function: (identifier) @_require) property: (_) @import.name)) @import.statement
  (#eq? @_require "require"))
