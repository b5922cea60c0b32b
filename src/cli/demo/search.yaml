Parameters:
  Capacity: {Type: Number, Default: 1}
Resources:
  Indexer:
    Type: AWS::EC2::Instance
    Properties:
      InstanceType: t3.large
      Tags: [{Key: Name, Value: !Sub "${AWS::StackName}-indexer"}]
      BlockDeviceMappings:
        - DeviceName: /dev/xvda
          Ebs: {VolumeSize: 200}
  Workers:
    Type: AWS::EC2::EC2Fleet
    Properties:
      TargetCapacitySpecification:
        TotalTargetCapacity: !Ref Capacity
        DefaultTargetCapacityType: spot
