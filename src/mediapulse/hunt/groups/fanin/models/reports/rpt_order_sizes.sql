with orders as (

    select * from {{ ref('order_sizes') }}

)

select
    order_size,
    count(*) as orders,
    sum(amount) as revenue
from orders
group by order_size
