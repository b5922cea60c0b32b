ROSTemplateFormatVersion: "2015-09-01"
Resources:
  Clones:
    Type: ALIYUN::ECS::InstanceGroupClone
    Properties:
      SourceInstanceId: i-bp1golden0source0001
      MaxAmount: 2
      InstanceName: render[1,3]
