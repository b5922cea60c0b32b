Parameters:
  Password: {Type: String, NoEcho: true}
Resources:
  Db: {Type: AWS::RDS::DBInstance}
  Box:
    Type: AWS::EC2::Instance
    Properties:
      KeyName: other
      Tags:
        - {Key: Name, Value: "{{resolve:ssm:/box/name}}"}
        - {Key: Token, Value: "{{resolve:secretsmanager:box}}"}
        - {Key: Url, Value: !Sub "${Db.Endpoint.Address}:${Password}"}
        - {Key: Team, Value: core}
  Template:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateName: pool
      LaunchTemplateData:
        ImageId: ami-00000002
        TagSpecifications:
          - ResourceType: instance
            Tags: [{Key: Licence, Value: "{{resolve:secretsmanager:pool}}"}]
  Group:
    Type: AWS::AutoScaling::AutoScalingGroup
    Properties: {MinSize: 0, MaxSize: 10}
  Fleet:
    Type: AWS::EC2::EC2Fleet
    Properties:
      TargetCapacitySpecification: {TotalTargetCapacity: 2}
