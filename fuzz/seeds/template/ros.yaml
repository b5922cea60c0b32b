ROSTemplateFormatVersion: '2015-09-01'
Parameters:
  Disks: {Type: Json, Default: '{"a": [20, 40]}'}
  Names: {Type: CommaDelimitedList, Default: "a,b"}
Conditions: {Big: {Fn::Contains: [{Ref: Names}, a]}, Small: {Fn::Not: Big}}
Resources:
  Web:
    Type: ALIYUN::ECS::InstanceGroup
    Count: 2
    Properties:
      MaxAmount: {Fn::Add: [1, {Fn::Max: [1, {Fn::Min: [2, {Fn::Length: abc}]}]}]}
      InstanceName: {Fn::Replace: [{x: {Fn::Str: {Ref: ALIYUN::Index}}}, "web-x[1,3]"]}
      UniqueSuffix: true
      UserData: {Fn::Base64Decode: {Fn::Base64Encode: {Fn::Index: [b, {Ref: Names}]}}}
      SecurityGroupIds: {Fn::Select: ["0:-1:2", {Fn::ListMerge: [[a], {Fn::SelectMapList: [k, [{k: b}]]}]}]}
      DiskMappings: {Fn::MergeMapToList: [{Size: {Fn::GetJsonValue: [a, {Ref: Disks}]}}, {Category: [cloud]}]}
      Tags: [{Fn::Add: [{Key: a}, {Value: {Fn::If: [Small, a, b]}}]}]
  Copy:
    Type: ALIYUN::ECS::InstanceGroupClone
    Properties: {SourceInstanceId: {Fn::Select: [0, {Fn::GetAtt: [Web, InstanceIds]}]}, InstanceChargeType: PrePaid}
  Launch: {Type: ALIYUN::ECS::LaunchTemplate, Properties: {LaunchTemplateName: {Ref: ALIYUN::StackName}}}
