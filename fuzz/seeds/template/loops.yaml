Resources:
  Fn::ForEach::Zones:
    - Zone
    - [a, b-1]
    - Web&{Zone}:
        Type: AWS::EC2::Instance
        Properties: {KeyName: !Sub "${Zone}", AvailabilityZone: !Ref Zone}
  Launch:
    Type: AWS::EC2::LaunchTemplate
    Properties: {LaunchTemplateData: {ImageId: "{{resolve:ssm:x}}", UserData: H4sIAAAAAAACA6sAAIMW3IwBAAAA}}
  Group:
    Type: AWS::AutoScaling::AutoScalingGroup
    UpdatePolicy: {AutoScalingReplacingUpdate: {WillReplace: true}}
    Properties:
      MinSize: 1
      LaunchTemplate: {LaunchTemplateId: !Ref Launch, Version: !GetAtt Launch.LatestVersionNumber}
  Night: {Type: AWS::AutoScaling::ScheduledAction, Properties: {AutoScalingGroupName: !Ref Group, MinSize: 0}}
  Fleet:
    Type: AWS::EC2::EC2Fleet
    Properties:
      TargetCapacitySpecification: {TotalTargetCapacity: 2}
      LaunchTemplateConfigs: [{Overrides: [{InstanceType: m5.large, WeightedCapacity: 1.5}]}]
      TagSpecifications: [{ResourceType: instance, Tags: [{Key: a, Value: b}]}]
