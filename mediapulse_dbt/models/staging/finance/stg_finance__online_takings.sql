with source as (

    select * from {{ source('finance', 'online_takings') }}

)

select
    sold_on,
    product_id,
    takings
from source
