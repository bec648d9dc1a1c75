; grammar: ruby
; extensions: rb rake gemspec ru
; filenames: Rakefile Gemfile
; interpreters: ruby jruby
; visibility: public

[
  (identifier)
  (constant)
  (instance_variable)
  (class_variable)
  (global_variable)
  (simple_symbol)
  (hash_key_symbol)
] @ref
(comment) @comment

(call method: [(identifier) (constant)] @call)
((call receiver: [(constant) @call (scope_resolution name: (_) @call)] method: (_) @_new) (#eq? @_new "new"))
(block_argument (simple_symbol) @call)

; A bare word is a call unless it is a local variable.
(identifier) @call.unbound
[(method) (singleton_method)] @bindings
(assignment left: (identifier) @bound)
(operator_assignment left: (identifier) @bound)
(for pattern: (identifier) @bound)
(in_clause pattern: (identifier) @bound)
(keyword_pattern key: (_) @bound)
[
  (method_parameters (identifier) @bound)
  (block_parameters (identifier) @bound)
  (lambda_parameters (identifier) @bound)
  (destructured_parameter (identifier) @bound)
  (left_assignment_list (identifier) @bound)
  (destructured_left_assignment (identifier) @bound)
  (rest_assignment (identifier) @bound)
  (exception_variable (identifier) @bound)
  (array_pattern (identifier) @bound)
  (as_pattern name: (_) @bound)
  (optional_parameter name: (_) @bound)
  (keyword_parameter name: (_) @bound)
  (splat_parameter name: (_) @bound)
  (hash_splat_parameter name: (_) @bound)
  (block_parameter name: (_) @bound)
]

(class name: [(constant) @def.class (scope_resolution name: (_) @def.class)] "end" @body) @extent
(module name: [(constant) @def.module (scope_resolution name: (_) @def.module)] "end" @body) @extent
[(class name: (scope_resolution scope: (_) @owner)) (module name: (scope_resolution scope: (_) @owner))]
[(class body: (_) @body) (module body: (_) @body) (method body: (_) @body) (singleton_method body: (_) @body)]
[(method "end" @body) (singleton_method "end" @body)]
(superclass [(constant) (scope_resolution)] @base)
((call !receiver method: (_) @_mixin arguments: (argument_list [(constant) (scope_resolution)] @base))
  (#any-of? @_mixin "include" "prepend" "extend"))

(method name: (_) @def.function) @extent
(body_statement (method name: (_) @def.method))
(argument_list (method name: (_) @def.method))
((method name: (_) @private) (#eq? @private "initialize"))
(singleton_method name: (_) @def.method @static) @extent
(singleton_method name: (_) @public)
(program (singleton_method object: (constant) @owner))
(singleton_class "end" @body) @extent
(singleton_class body: (body_statement (method name: (_) @static)))
(alias name: [(identifier) (simple_symbol) (operator) (setter)] @def.method) @extent
((call !receiver method: (_) @_attribute arguments: (argument_list (simple_symbol) @def.method)) @extent
  (#any-of? @_attribute "attr" "attr_reader" "attr_writer" "attr_accessor"))
((call !receiver method: (_) @_definer arguments: (argument_list . (simple_symbol) @def.method)) @extent
  (#any-of? @_definer "alias_method" "define_method"))

((body_statement (identifier) @section.private) (#eq? @section.private "private"))
((body_statement (identifier) @section.protected) (#eq? @section.protected "protected"))
((body_statement (identifier) @section.public) (#eq? @section.public "public"))
((call !receiver method: (_) @_hide arguments: (argument_list (simple_symbol) @sets.private))
  (#any-of? @_hide "private" "private_class_method" "private_constant"))
((call !receiver method: (_) @_guard arguments: (argument_list (simple_symbol) @sets.protected))
  (#eq? @_guard "protected"))
((call !receiver method: (_) @_open arguments: (argument_list (simple_symbol) @sets.public)) (#eq? @_open "public"))
(call !receiver arguments: (argument_list . [(method) (singleton_method)] .)) @wrapper
((call method: (_) @_hide arguments: (argument_list (singleton_method name: (_) @private)))
  (#eq? @_hide "private_class_method"))

(assignment left: (constant) @def.constant @public) @extent
((assignment
  left: (constant) @def.class
  right: (call receiver: (constant) @_maker method: (_) @_new))
  (#any-of? @_maker "Class" "Struct" "Data")
  (#any-of? @_new "new" "define"))
(assignment left: (constant) right: (call block: (do_block) @body))
(assignment left: [(instance_variable) @def.member @private (class_variable) @def.member @private @static]) @extent
(operator_assignment left: (instance_variable) @def.member @private) @extent
(assignment left: (global_variable) @def.variable) @extent

((call !receiver method: (_) @_require arguments: (argument_list (string) @import.module .)) @import.statement
  (#any-of? @_require "require" "require_relative" "load" "autoload"))
