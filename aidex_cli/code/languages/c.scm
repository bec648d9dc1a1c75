; grammar: c
; extensions: c
; include: c-family
; visibility: public
; preprocessor: macros

(storage_class_specifier "static") @private
