ROSTemplateFormatVersion: '2015-09-01'
Resources:
  Clones:
    Type: ALIYUN::ECS::InstanceGroupClone
    Properties:
      SourceInstanceId: i-source
      MaxAmount: 2
      RamRoleName: web
      DiskMappings: [{Size: 100, Category: cloud_essd}]
