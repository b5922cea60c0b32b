resource "aws_instance" "bastion" {
  instance_type = "m5.xlarge"
}
