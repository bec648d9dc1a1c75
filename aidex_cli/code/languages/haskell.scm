; grammar: haskell
; extensions: hs
; interpreters: runghc runhaskell
; visibility: public

[(variable) (name) (constructor) (module_id)] @ref
[(comment) (haddock)] @comment

(apply function: [(variable) @call (constructor) @call (qualified id: (_) @call)])
(infix_id [(variable) @call (qualified id: (_) @call)])
((infix left_operand: [(variable) @call (qualified id: (variable) @call)] operator: (operator) @_operator)
  (#any-of? @_operator "$" "$!" "." "<$>" "=<<"))
((infix operator: (operator) @_operator right_operand: [(variable) @call (qualified id: (variable) @call)])
  (#any-of? @_operator "." ">>=" "&"))
(exp [(variable) @call (qualified id: (variable) @call)])
(infix operator: [(operator) (constructor_operator)] @call)
(import_name operator: (prefix_id (_) @ref))

(pragma) @attached

(header module: (_) @def.namespace) @extent
(header exports: (_) @body)

; A signature and the equations after it are one definition.
(declarations [
  (signature name: [(variable) @def.function (prefix_id (_) @def.function)])
  (signature names: (binding_list [(variable) @def.function (prefix_id (_) @def.function)]))
] @extent)
(class_declarations [
  (signature name: [(variable) @def.function (prefix_id (_) @def.function)])
  (signature names: (binding_list [(variable) @def.function (prefix_id (_) @def.function)]))
] @extent)
(function name: [(variable) @def.function @clause (prefix_id (_) @def.function @clause)]) @extent
(function . (infix operator: [(operator) @def.function @clause (infix_id (_) @def.function @clause)]) match: (_)) @extent
(declarations (bind name: [(variable) @def.function @clause (prefix_id (_) @def.function @clause)]) @extent)
(class_declarations (bind name: [(variable) @def.function @clause (prefix_id (_) @def.function @clause)]) @extent)
(instance_declarations (bind name: [(variable) @def.function @clause (prefix_id (_) @def.function @clause)]) @extent)
(match) @body
(foreign_import signature: (signature name: (_) @def.function)) @extent
(pattern_synonym) @extent
; The name of a synonym lies as deep as it has parameters.
; pattern: ^pattern[ ]+(?P<clause>(?P<def_function>[A-Z][\w']*))

(data_type name: (_) @def.type) @extent
(newtype name: (_) @def.type) @extent
(type_synomym name: (_) @def.type) @extent
(type_family name: (_) @def.type) @extent
(data_family name: (_) @def.type) @extent
(gadt_constructors) @body
(deriving classes: [(name) @base (parens (name) @base) (tuple (name) @base)])

; A record's constructor is only its name, so that the fields belong to the type.
(data_constructor [(prefix name: (constructor) @def.constant) (infix operator: (constructor_operator) @def.constant)] @extent)
(data_constructor (record name: (constructor) @def.constant @extent))
(newtype_constructor name: (constructor) @def.constant @extent)
(gadt_constructor name: (constructor) @def.constant) @extent
(field (field_name (variable) @def.field)) @extent

(class name: (_) @def.interface) @extent
(class "where" @body)
(class context: (context [
  (apply constructor: (name) @base)
  (parens (apply constructor: (name) @base))
  (tuple (apply constructor: (name) @base))
]))
(instance) @extent
(instance
  name: (_) @base
  patterns: (type_patterns [
    (name) @def.scope
    (list) @def.scope
    (tuple) @def.scope
    (qualified id: (_) @def.scope)
    (parens [
      (apply constructor: [(name) @def.scope (apply constructor: [(name) @def.scope (apply constructor: (name) @def.scope)])])
    ])
  ] .))

(import module: (_) @import.module) @import.statement
(import alias: (_) @import.alias)
((import names: (import_list (import_name . [(variable) @import.name (name) @import.name (prefix_id (_) @import.name)]))) @_import
  (#not-match? @_import "\\bhiding\\b"))
