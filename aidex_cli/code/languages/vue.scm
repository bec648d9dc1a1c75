; grammar: typescript
; extensions: vue
; include: typescript template
; regions: (?ms)^[ \t]*<script\b(?![^<>]*json)(?:[^<>"]|"[^"]*")*+>(.*?)(?:</script|\Z)

; An event's handler may be a bare name.
; pattern: \s(?:@|v-on:)[\w:.-]+="(?P<call>\w+)"
; pattern: \{\{(?P<keep>[^{}]*+)\}\}|\s(?:[@:\#]|v-)[\w:.\[\]-]*="(?P<keep2>[^"]*)"
; pattern: <<strings>>
; pattern: <<literals>>
; pattern: <<strings>>
; pattern: <<names>>
