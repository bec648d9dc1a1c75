; grammar: c
; extensions: c
; include: c-family
; visibility: public

(storage_class_specifier "static") @private
