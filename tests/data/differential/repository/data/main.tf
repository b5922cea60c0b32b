# Machines with volumes, interfaces and addresses of their own. The state is in S3, in the default workspace.

terraform {
  backend "s3" {
    bucket                  = "differential-states"
    key                     = "data/terraform.tfstate"
    region                  = "us-east-1"
    use_path_style          = true
    skip_metadata_api_check = true
  }
}

provider "aws" {
  region                  = "ap-southeast-2"
  skip_metadata_api_check = true
  max_retries             = 4

  default_tags {
    tags = { ManagedBy = "terraform", Root = "data", Team = "platform" }
  }
  ignore_tags {
    keys         = ["Backup"]
    key_prefixes = ["cost:"]
  }
}

variable "databases" {
  type = map(object({
    type    = optional(string, "r5.large")
    volumes = optional(map(number), {})
  }))
}

variable "worker_type" {
  default = "t3.nano"
}

# The test sets this with -var, so no file has its value.
variable "release" {
  default = "unreleased"
}

data "aws_subnet" "private" {
  tags = { Name = "private-a" }
}

resource "aws_security_group" "database" {
  name   = "database"
  vpc_id = data.aws_subnet.private.vpc_id

  ingress {
    description = "Clients"
    protocol    = "tcp"
    from_port   = 5432
    to_port     = 5432
    cidr_blocks = ["10.40.0.0/24", "10.40.1.0/24"]
  }
  ingress {
    protocol  = "tcp"
    from_port = 7000
    to_port   = 7001
    self      = true
  }
  egress {
    protocol    = "-1"
    from_port   = 0
    to_port     = 0
    cidr_blocks = ["0.0.0.0/0"]
  }
}

module "database" {
  source   = "../modules/machine"
  for_each = var.databases

  name    = "db-${each.key}"
  type    = each.value.type
  volumes = each.value.volumes
  subnet  = data.aws_subnet.private
  groups  = [aws_security_group.database.id]
  tags    = { Team = "storage" }
}

# Most arguments are left out.
resource "aws_instance" "worker" {
  count         = 5
  ami           = "ami-1e749f67"
  instance_type = var.worker_type
  subnet_id     = data.aws_subnet.private.id
  tags          = { Name = format("worker-%02d", count.index + 1), Release = var.release }
}

resource "aws_instance" "lab" {
  ami           = "ami-1e749f67"
  instance_type = "m5.large"
  subnet_id     = data.aws_subnet.private.id
  tags          = { Name = "lab" }

  lifecycle {
    ignore_changes = [instance_type, tags]
  }
}

resource "aws_network_interface" "replication" {
  for_each        = var.databases
  subnet_id       = data.aws_subnet.private.id
  security_groups = [aws_security_group.database.id]
  description     = "Replication of ${each.key}"
  tags            = { Name = "replication-${each.key}" }
}

resource "aws_network_interface_attachment" "replication" {
  for_each             = aws_network_interface.replication
  network_interface_id = each.value.id
  instance_id          = module.database[each.key].id
  device_index         = 1
}

resource "aws_eip" "export" {
  domain = "vpc"
  tags   = { Name = "export" }
}

resource "aws_eip_association" "export" {
  allocation_id = aws_eip.export.id
  instance_id   = aws_instance.cache.id
}

resource "aws_eip" "spare" {
  count  = 2
  domain = "vpc"
  tags   = { Name = "spare-${count.index}" }
}
