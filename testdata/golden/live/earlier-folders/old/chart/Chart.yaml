name: chart
