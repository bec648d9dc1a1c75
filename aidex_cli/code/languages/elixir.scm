; grammar: elixir
; extensions: ex exs
; interpreters: elixir
; visibility: public

(identifier) @ref
(alias) @dotted
(comment) @comment

; Definitions and control flow are calls to the grammar, but not to a reader.
((call target: (identifier) @call)
  (#not-match? @call "^(def(p|module|macrop?|guardp?|delegate|struct|exception|protocol|impl)?|alias|import|require|use|if|unless|case|cond|for|with|try|receive|quote|unquote)$"))
(call target: (dot right: (identifier) @call))
(binary_operator operator: "|>" right: (identifier) @call)
(unary_operator operator: "&" operand: (binary_operator left: (identifier) @call operator: "/"))

((unary_operator operand: (call target: (identifier) @_attribute (arguments [(string) (sigil)]))) @comment
  (#any-of? @_attribute "doc" "typedoc"))
((unary_operator operand: (call target: (identifier) @_attribute (arguments [(string) (sigil)] @comment @doc)))
  (#eq? @_attribute "moduledoc"))
((unary_operator operand: (call target: (identifier) @_attribute)) @attached
  (#any-of? @_attribute "spec" "impl" "deprecated"))
((unary_operator operand: (call target: (identifier) @_attribute (arguments [(boolean) (keywords)]))) @attached
  (#eq? @_attribute "doc"))
; The name in a @spec is not called.
((unary_operator operand: (call
  target: (identifier) @_attribute
  (arguments (binary_operator left: [
    (call target: (identifier) @call.not)
    (binary_operator left: (call target: (identifier) @call.not))
  ]))))
  (#eq? @_attribute "spec"))
(unary_operator operator: "@" operand: (call target: (identifier) @call.not))

((call target: (identifier) @_keyword (arguments . (alias) @def.module) (do_block) @body) @extent
  (#eq? @_keyword "defmodule"))
((call target: (identifier) @_keyword (arguments . (alias) @def.interface) (do_block) @body) @extent
  (#eq? @_keyword "defprotocol"))
((call target: (identifier) @_keyword (arguments . (alias) @base (keywords (pair value: (alias) @def.scope)))) @extent
  (#eq? @_keyword "defimpl"))
((call target: (identifier) @_keyword (arguments . (alias) @base)) (#any-of? @_keyword "use" "behaviour"))

((call
  target: (identifier) @_keyword
  (arguments . [
    (identifier) @def.function
    (call target: (identifier) @def.function)
    (binary_operator left: [(identifier) @def.function (call target: (identifier) @def.function)] operator: "when")
  ])) @extent
  (#any-of? @_keyword "def" "defp" "defdelegate" "defn" "defnp"))
((call
  target: (identifier) @_keyword
  (arguments . [
    (identifier) @def.macro
    (call target: (identifier) @def.macro)
    (binary_operator left: [(identifier) @def.macro (call target: (identifier) @def.macro)] operator: "when")
  ])) @extent
  (#any-of? @_keyword "defmacro" "defmacrop" "defguard" "defguardp"))
((call target: (identifier) @_keyword [(do_block) @body (arguments (keywords) @body)])
  (#any-of? @_keyword "def" "defp" "defn" "defnp" "defmacro" "defmacrop"))
((call target: (identifier) @private) (#any-of? @private "defp" "defnp" "defmacrop" "defguardp" "typep"))

((unary_operator operand: (call
  target: (identifier) @_attribute
  (arguments (binary_operator left: [(identifier) @def.type (call target: (identifier) @def.type)])))) @extent
  (#any-of? @_attribute "type" "typep" "opaque"))
((unary_operator operand: (call
  target: (identifier) @_attribute
  (arguments (binary_operator left: [
    (identifier) @def.function
    (call target: (identifier) @def.function)
    (binary_operator left: (call target: (identifier) @def.function))
  ])))) @extent
  (#any-of? @_attribute "callback" "macrocallback"))
((unary_operator operator: "@" operand: (call target: (identifier) @def.constant @private)) @extent
  (#not-match? @def.constant "^(doc|moduledoc|typedoc|shortdoc|spec|impl|typep?|opaque|(macro|optional_)?callbacks?|behaviour|derive|deprecated|dialyzer|compile|enforce_keys|before_compile|after_compile|external_resource|(module|describe)?tag)$"))
((call
  target: (identifier) @_keyword
  (arguments [
    (keywords (pair key: (_) @def.field))
    (list [(atom) @def.field (keywords (pair key: (_) @def.field))])
  ])) @extent
  (#any-of? @_keyword "defstruct" "defexception"))
(map_content (keywords (pair key: (keyword) @ref)))

((call target: (identifier) @_keyword (arguments . (alias) @import.path)) @import.statement (#eq? @_keyword "alias"))
((call target: (identifier) @_keyword (arguments . (dot left: (_) @import.module right: (tuple (alias) @import.name)))) @import.statement
  (#eq? @_keyword "alias"))
((call target: (identifier) @_keyword (arguments . (alias) @import.module)) @import.statement
  (#any-of? @_keyword "import" "require" "use"))
((call target: (identifier) @_keyword (arguments (keywords (pair value: (alias) @import.alias))))
  (#any-of? @_keyword "alias" "require"))
((call target: (identifier) @_keyword (arguments (keywords (pair key: (_) @_only value: (list (keywords (pair key: (_) @import.name)))))))
  (#eq? @_keyword "import")
  (#match? @_only "^only:"))
