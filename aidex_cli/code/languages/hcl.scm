; grammar: hcl
; extensions: tf tfvars hcl tofu nomad

(identifier) @ref
(block (string_lit (template_literal) @ref))
(comment) @comment

(function_call (identifier) @call)

; A block is named by its last label, after its type and other labels: resource.aws_instance.web.
(block (block_start) @body) @extent
(block [(identifier) @def.type (string_lit (template_literal) @def.type)] . (block_start))
(block [(identifier) (string_lit)] @owner . [(identifier) (string_lit)])
(attribute . (identifier) @def.variable) @extent

((block . (identifier) @_block (body
  (attribute . (identifier) @_source (expression (literal_value (string_lit) @import.module) @import.statement))))
  (#any-of? @_block "module" "terraform")
  (#eq? @_source "source"))
