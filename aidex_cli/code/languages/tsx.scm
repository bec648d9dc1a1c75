; grammar: tsx
; extensions: tsx
; include: typescript jsx
