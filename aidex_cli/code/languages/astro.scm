; grammar: typescript
; extensions: astro
; include: typescript template
; regions: (?ms)(?:\A\s*---[^\n]*\n|^[ \t]*<script\b(?![^<>]*(?:json|/>))[^<>]*+>)(.*?)(?:^---|</script|\Z)

; pattern: (?P<keep><<braces>>)
; pattern: <<strings>>
; pattern: <<literals>>
; pattern: <<strings>>
; pattern: <<names>>
