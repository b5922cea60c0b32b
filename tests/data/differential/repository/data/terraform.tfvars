worker_type = "c5.large"

databases = {
  orders = { type = "r5.xlarge", volumes = { f = 100, g = 20, h = 10 } }
  search = { type = "i3.large" }
  users  = { volumes = { f = 50 } }
}
