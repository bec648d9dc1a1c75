; grammar: typescript
; extensions: svelte
; include: typescript template
; regions: (?ms)^[ \t]*<script\b(?![^<>]*json)(?:[^<>"]|"[^"]*")*+>(.*?)(?:</script|\Z)

; `$: total = ...` declares `total`.
((labeled_statement
  label: (_) @_label
  body: (expression_statement (assignment_expression left: (identifier) @def.variable))) @extent
  (#eq? @_label "$"))

; pattern: \son:?\w+(?:\|\w+)*=\{(?P<call>\w+)\}|\s(?:use|transition|in|out|animate):(?P<call2>\w+)
; pattern: (?P<keep><<braces>>)
; pattern: <<strings>>
; pattern: <<literals>>
; pattern: <<strings>>
; pattern: <<names>>
