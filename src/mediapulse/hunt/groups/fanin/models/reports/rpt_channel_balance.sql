with products as (

    select * from {{ ref('channel_comparison') }}

)

select
    split_part(product_id, '-', 1) as product_range,
    count(*) as products,
    sum(difference) as online_lead
from products
group by product_range
