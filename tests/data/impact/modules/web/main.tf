variable "gone" {
  default = ""
}

resource "aws_bucket" "this" {
  gone = var.gone # HIT gone
}

output "bucket" {
  value = aws_bucket.this
}
