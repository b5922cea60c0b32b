AWSTemplateFormatVersion: "2010-09-09"
Description: The read-only role that fleetdrift assumes in each account. Roles are global, so deploy it to one region.

Parameters:
  DaemonRoleArn:
    Type: String
    Description: The role that fleetdrift itself runs as.
    AllowedPattern: "arn:[a-z-]+:iam::[0-9]{12}:role/.+"
  RoleName:
    Type: String
    Default: fleetdrift
  ExternalId:
    Type: String
    Default: ""
    Description: If it is given, the target's external_id must be the same.
  ImageParameterPath:
    Type: String
    Default: ""
    Description: The path of your own SSM parameters that name images, such as /images/. Keep secrets out of it.
    AllowedPattern: "(/[A-Za-z0-9_./-]+/)?"

Conditions:
  HasImageParameters: !Not [!Equals [!Ref ImageParameterPath, ""]]
  HasExternalId: !Not [!Equals [!Ref ExternalId, ""]]

Resources:
  Role:
    Type: AWS::IAM::Role
    Properties:
      RoleName: !Ref RoleName
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              AWS: !Ref DaemonRoleArn
            Action: sts:AssumeRole
            Condition: !If
              - HasExternalId
              - StringEquals:
                  sts:ExternalId: !Ref ExternalId
              - !Ref AWS::NoValue
          # EKS Pod Identity passes its session tags on to each role that is assumed.
          - Effect: Allow
            Principal:
              AWS: !Ref DaemonRoleArn
            Action: sts:TagSession
      Policies:
        - PolicyName: read
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Resource: "*"
                Action:
                  - autoscaling:DescribeAutoScalingGroups
                  - autoscaling:DescribeInstanceRefreshes
                  - autoscaling:DescribeLaunchConfigurations
                  - cloudformation:DescribeStacks
                  - cloudformation:GetTemplate
                  - cloudformation:ListExports
                  - cloudformation:ListStackResources
                  - cloudformation:ListStacks
                  - cloudtrail:LookupEvents
                  - ec2:DescribeAddresses
                  - ec2:DescribeFleets
                  - ec2:DescribeImages
                  - ec2:DescribeInstanceAttribute
                  - ec2:DescribeInstanceCreditSpecifications
                  - ec2:DescribeInstanceImageMetadata
                  - ec2:DescribeInstanceStatus
                  - ec2:DescribeInstances
                  - ec2:DescribeKeyPairs
                  - ec2:DescribeLaunchTemplateVersions
                  - ec2:DescribeLaunchTemplates
                  - ec2:DescribeNetworkInterfaces
                  - ec2:DescribeRegions
                  - ec2:DescribeSecurityGroups
                  - ec2:DescribeSubnets
                  - ec2:DescribeVolumes
                  - eks:DescribeNodegroup
                  - kms:ListAliases
              # On "*", this would also read every SecureString that is under the default key.
              - Effect: Allow
                Resource:
                  - !Sub "arn:${AWS::Partition}:ssm:*::parameter/aws/service/*"
                  - !If
                    - HasImageParameters
                    - !Sub "arn:${AWS::Partition}:ssm:*:${AWS::AccountId}:parameter${ImageParameterPath}*"
                    - !Ref AWS::NoValue
                Action:
                  - ssm:GetParameters
