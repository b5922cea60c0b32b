a = cidrsubnets(cidrsubnet("10.0.0.0/16", 4, 1), 2, 3)[*]
b = replace(a.0, "/(?P<n>\\d+)[.]/", "$${n}-")
c = yamldecode("a: &a {b: 1}\nc:\n  <<: *a\n")
d = jsondecode(jsonencode(setproduct(range(3), split(",", "x,y"))))
e = templatefile("$${substr(upper(x), -2, 1)}", { x = sensitive(b) })
