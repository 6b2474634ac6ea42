resources: [../dev, ../prod]
