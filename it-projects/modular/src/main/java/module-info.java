module notes {}
