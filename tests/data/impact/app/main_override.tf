resource "aws_bucket" "overridden" {
  gone = 1 # HIT gone
}
