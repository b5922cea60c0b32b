Transform: AWS::LanguageExtensions
Parameters:
  Env: {Type: String, Default: prod}
  Zones: {Type: CommaDelimitedList, Default: "a,b"}
  Word: {Type: String, NoEcho: true}
Mappings: {Sizes: {prod: {web: m5.large}}}
Conditions:
  Prod: !Equals [!Ref Env, prod]
  Both: !And [!Condition Prod, !Not [!Or [!Equals [!Ref Word, ""], false]]]
Resources:
  Web:
    Type: AWS::EC2::Instance
    Condition: Prod
    Properties:
      InstanceType: !FindInMap [Sizes, !Ref Env, web, {DefaultValue: t3.micro}]
      SubnetId: !ImportValue shared
      KeyName: !If [Both, !Select [0, !Split [",", "a,b"]], !Ref AWS::NoValue]
      UserData: {Fn::Base64: !Sub ["${AWS::Region} ${!x} ${n} ${Group.Arn}", {n: !Length [1]}]}
      BlockDeviceMappings: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 8}}]
      Tags: [{Key: Name, Value: !Join ["-", !Ref Zones]}]
