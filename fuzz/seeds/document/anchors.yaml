%YAML 1.2
---
base: &base {size: 1.10, on: yes, none: ~, id: !!str 010}
merged:
  <<: [*base, {more: 'it''s'}]
  ? key
  : - !Ref name
    - "a\tb \u00e9"
script: |+
  line # not a comment
folded: >-
  one
  two
...
--- [1, {a: b}] # a comment
