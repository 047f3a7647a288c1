with orders as (

    select * from {{ ref('orders_unified') }}

)

select
    case when amount is null then 'unpriced' else 'priced' end as pricing,
    count(*) as orders,
    sum(amount) as revenue
from orders
group by pricing
