with markets as (

    select * from {{ ref('market_sizes') }}

)

select
    market_size,
    sum(subscribers) as subscribers
from markets
group by market_size
