Mappings: {a: {b: {c: [!FindInMap [a, b, d], !FindInMap [a, b, d]], d: [!FindInMap [a, b, e], x], e: "&{n}${n}"}}}
Conditions: {A: !Condition B, B: !Not [!Condition A]}
Resources:
  Fn::ForEach::L:
    - n
    - !Split ["", !Sub ["${v}${v}", {v: !Join [ab, [a, b]]}]]
    - R${n}:
        Type: AWS::EC2::Instance
        Properties: {KeyName: !If [A, {a: !FindInMap [a, b, c]}, {a: [!Ref n]}]}
